import numpy as np


def golden(x):
    x = x.astype(np.float32)
    powers = np.exp(x - x.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
