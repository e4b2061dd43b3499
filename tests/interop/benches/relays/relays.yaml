diffusion: {url: "${env:SOURCE_URL}"}
sharedConfigs:
  - sharedConfigName: target
    diffusion: {url: "${env:TARGET_URL}"}
services:
  - serviceName: STREAMING
    from: {diffusion: {selector: "?data//"}}
    to: {diffusion: {sharedConfigName: target, topic: "copy/${topic}"}}
  - serviceName: SIMPLE
    from: {diffusion: {selector: "?data//"}}
    to: {diffusion: {sharedConfigName: target, topic: "copy/${topic}", updateMode: SIMPLE}}
