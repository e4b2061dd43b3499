sharedConfigs:
  - sharedConfigName: remote
    diffusion: {url: "${env:REMOTE_URL}"}
services:
  - serviceName: replica
    from: {diffusion: {selector: "?data//"}}
    to: {diffusion: {sharedConfigName: remote, topic: "copy/<path(1)>"}}

  - serviceName: onDemand
    from: {diffusion: {onDemandPublication: {triggerTopicBranch: fx}}}
    to:
      diffusion:
        sharedConfigName: remote
        topicProperties: {publishValuesOnly: true, persistencePolicy: SERVER}
