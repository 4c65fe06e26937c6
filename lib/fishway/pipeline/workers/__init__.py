"""Where a group's task runs: in this process, in local workers, or on other hosts."""
