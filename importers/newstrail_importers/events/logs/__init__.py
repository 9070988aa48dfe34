"""Reads the logs of web servers, load balancers and CDNs into one notion of a request."""
