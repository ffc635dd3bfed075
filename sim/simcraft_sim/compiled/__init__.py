"""What lets one set of rules run on CPU threads and on CUDA."""
