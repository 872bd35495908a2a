"""HTTP: keys, reading bodies, writing replies and errors, logs and metrics."""
