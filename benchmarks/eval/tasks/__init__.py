"""A module or package for each application, with its list of `TASKS`."""
