"""What a kernel does, whatever its scheme: structs, buffers, steps, copies and vector calls."""
