#error "Sources for other chips are not compiled."
