"""Reading human ratings and ready-made answers from the tables that users have."""
