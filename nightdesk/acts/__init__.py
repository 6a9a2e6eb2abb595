"""What people do. `door.Acts` is the way in, and the modules beside it do each act inside its transaction."""
