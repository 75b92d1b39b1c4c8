# Added to compose.yaml: Caddy, which opens the site and gRPC to everyone on port 443.
services:
  server:
    environment:
      ARENA_PUBLIC_ADDRESS: ${ARENA_DOMAIN:?set it in .env to the DNS name of this machine}:443
      # Lets Caddy say who a spectator is. Only it and this machine can reach the site's own port.
      FORWARDED_ALLOW_IPS: "*"

  caddy:
    image: ${CADDY_IMAGE:-caddy:2.11.2}
    environment:
      ARENA_DOMAIN: ${ARENA_DOMAIN}
      CADDY_TIMEOUTS: ${CADDY_TIMEOUTS:-}
      GRPC_UPSTREAM: server:50051
      WEB_UPSTREAM: server:8080
    ports:
      - 80:80
      - 443:443
      - 443:443/udp
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    logging:
      driver: local

networks:
  default:
    # Without it Docker relays IPv6 visitors from its own address, so that they count as one.
    enable_ipv6: ${IPV6:-false}

volumes:
  certificates:
