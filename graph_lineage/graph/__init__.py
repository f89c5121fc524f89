"""The only package that knows a driver: the engines, the writer and the reader."""
