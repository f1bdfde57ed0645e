# docs/installing.md explains this file.
services:
  siteseek:
    build: .
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    env_file:
      - path: siteseek.env # secrets, as NAME=value lines
        required: false
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8080/healthz')"]
      start_period: 10m # the first start downloads the engine
    stop_grace_period: 2m # the crawls stop before the engine
    ulimits:
      nofile: 65536
    security_opt:
      - no-new-privileges:true
    cap_drop: [ALL]
    # Docker's system call filter lets Chromium build its sandbox only if these two are named.
    # No process holds them: Siteseek is not root, and can gain no privilege.
    cap_add: [SYS_ADMIN, SYS_CHROOT]

volumes:
  data:
