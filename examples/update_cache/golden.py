import numpy as np


def golden(x, slots, cache, decay):
    cache, used = cache.astype(np.float32), slots >= 0
    cache[slots[used]] = decay * cache[slots[used]] + x[used]
    return cache
