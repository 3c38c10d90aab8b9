"""Many cases at once: configs, CSV files, sweeps and host commands."""
