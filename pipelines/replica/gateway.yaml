# `GATEWAY_PIPELINES=pipelines/replica cargo run -- dev` shows what the remote server would be sent.
diffusion:
  url: ${env:LOCAL_URL}
sharedConfigs:
  - sharedConfigName: remote
    diffusion:
      url: ${env:REMOTE_URL}
      principal: gateway
      password: ${env:REMOTE_PASSWORD}
services:
  - serviceName: trades
    description: Keeps a copy of every topic below trade on the remote server.
    from:
      diffusion:
        selector: "?trade//"
    to:
      diffusion:
        sharedConfigName: remote
        topic: fromLocal/<path(0)>
