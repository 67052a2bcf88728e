"""What a machine keeps of the long steps that outlive their link and the server."""
