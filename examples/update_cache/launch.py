def launch(x, cache, chip, decay=0.5):
    tokens, width = x.shape
    if x.dtype not in ("float16", "float32"):
        raise ValueError("x must be float16 or float32")
    if not 0 < tokens <= cache.shape[0]:
        raise ValueError("each token needs a slot of its own")
    per_core = (tokens + chip.cores - 1) // chip.cores
    # Six buffers of whole blocks.
    tile = chip.ub // 6 // 32 * 32 // x.dtype.itemsize
    tiling = {"tokens": tokens, "tokensPerCore": per_core, "width": width, "tile": tile}
    return {
        "entry": f"update_cache_{x.dtype}",
        "block_dim": (tokens + per_core - 1) // per_core,
        "arguments": {"decay": decay, "tiling": ("UpdateTiling", tiling)},
    }
