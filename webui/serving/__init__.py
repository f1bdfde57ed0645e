"""What every request passes: the server, its limits, its headers and its errors."""
