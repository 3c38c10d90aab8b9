import numpy as np


def golden(x):
    return np.exp(x.astype(np.float64))
