import numpy as np


def golden(x1, x2, alpha):
    return x1.astype(np.float32) + alpha * x2.astype(np.float32)
