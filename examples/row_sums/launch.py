def launch(x, chip):
    rows, width = x.shape
    if x.dtype != "float32":
        raise ValueError("x must be float32")
    return {"block_dim": max(min(rows, chip.cores), 1), "dynamic_ub": 0, "arguments": {"rows": rows, "width": width}}
