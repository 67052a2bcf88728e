"""The examples in the commands' help and in the API's schema. A test holds each to what it shows."""
