"""The estimate of a kernel's time: the chip's figures, and the arithmetic that plans and runs share."""
