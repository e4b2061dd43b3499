diffusion:
  url: ws://localhost:8080
services:
  - serviceName: trades
    from:
      diffusion:
        selector: "?trades//"
    to:
      stdout: {}
