"""A generator for each request, which takes the request and a `HandlerContext` and yields its results."""
