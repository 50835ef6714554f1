"""What pages, the API and exports read: the fleet beside its stored totals."""
