"""What a host keeps of the long steps that outlive their link."""
