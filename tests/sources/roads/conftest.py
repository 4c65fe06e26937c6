from in_process import script  # noqa: F401
