version: 1
title: The preload is stored even if the worker is slow to arrive on the first visit
verifies: [init.preload]
start: { time: "07:00" }
steps:
  - fault: { traffic: files, effect: { delay: 1s } } # the worker's script, and all that it caches
  - login: uwb
  - clear-faults
  - include: _read-offline.yaml
