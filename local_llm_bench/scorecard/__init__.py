"""A harness result as it is shown: on the page, in reports, in the terminal and as CSV."""
