# What a preload is for.
- network: offline
- read-everything
- network: online # shows that the store can be read, should the login have left it empty
- reload
- read: { resource: wahlen, level: request }
