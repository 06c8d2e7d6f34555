version: 1
title: A resend that is refused is not given up
verifies: [sync.failure, safe.no-lost-write]
cases:
  - { name: "401", status: 401 }
  - { name: "403", status: 403 }
  - { name: "404", status: 404 }
  - { name: "409", status: 409 }
  - { name: "429", status: 429 }
steps:
  - login: uwb
  - network: offline
  - save: { resource: ereignisse, level: request }
  - fault: { resource: ereignisse, method: POST, effect: { status: $status } }
  - network: online
