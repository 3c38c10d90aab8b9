def golden(x):
    return x.sum(axis=1)
