# Two replicas behind nginx, at http://localhost:8000. docs/deployment.md explains the choices.
services:
  booksum:
    build: .
    environment:
      BOOKSUM_API_KEYS: ${BOOKSUM_API_KEYS:-}
      BOOKSUM_CORS_ORIGINS: ${BOOKSUM_CORS_ORIGINS:-}
      # Only nginx can reach the replicas, from an address that Docker picks in one of these.
      BOOKSUM_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    stop_grace_period: 130s
    deploy:
      replicas: 2
      resources:
        limits:
          memory: 6G

  nginx:
    image: nginx:1.28-alpine
    ports: ["127.0.0.1:8000:8080"]
    volumes:
      - ./deploy/nginx/nginx.conf:/etc/nginx/nginx.conf:ro
      - ./deploy/nginx/replicas.conf:/etc/nginx/replicas.conf:ro
    restart: unless-stopped
    stop_grace_period: 130s
    depends_on:
      booksum:
        condition: service_healthy
        restart: true
