"""The playground: one page, which calls a local server or, as a static site, runs Python in the browser."""
