version: 1
title: A write made offline is sent when the line returns
verifies: [write.masked, write.dirty, sync.reconnect, sync.clean]
steps:
  - login: uwb
  - save: { resource: waehlerverzeichnis, level: request } # clean, so not to be sent again
  - network: offline
  - save: { resource: eroeffnungsuhrzeit, level: request }
  - snapshot: saved-offline
  - network: online
  - wait: 1m
  - snapshot: synced
