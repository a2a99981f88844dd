"""`irg publish`: the folders that become Hub repositories, and uploading them."""
