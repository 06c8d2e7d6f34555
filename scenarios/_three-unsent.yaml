# The line is down, and three saves are waiting.
- login: uwb
- network: offline
- include: _three-saves.yaml
