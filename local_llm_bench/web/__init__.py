"""What the page's server is built from: HTTP, the queue of jobs, and live views."""
