"""The routes. Each reaches data only through `Server.user`."""
