# The demo fleet in a container. Its clusters accept any caller, so the ports stay on loopback.
services:
  fleetgate:
    build: .
    command: [serve, --config, /config/compose.yaml]
    ports:
      - 127.0.0.1:8443:8443
      - 127.0.0.1:8080:8080
    volumes:
      - ./config:/config:ro
      - state:/var/lib/fleetgate
    stop_grace_period: 35s
volumes:
  state:
