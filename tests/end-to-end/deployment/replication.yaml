sharedConfigs:
  - sharedConfigName: remote
    sharedConfigType: DIFFUSION_SERVER
    config:
      application:
        diffusion: {url: $REMOTE_URL, reconnectIntervalMs: 100}
services:
  - serviceName: toRemote
    serviceType: STREAM_TO_REMOTE
    config:
      sharedConfigName: remote
      framework: {diffusionTopicSelector: "?trade//"}
      application:
        topicMappingFunction: fromLocal/replicated/<path(0)>
        publicationRetries: 2
        retryIntervalMs: 10

  - serviceName: toOwnRemote
    serviceType: STREAM_TO_REMOTE
    config:
      framework: {diffusionTopicSelector: doubles}
      application:
        diffusion: {url: $REMOTE_URL, reconnectIntervalMs: 100}

  - serviceName: doublesAsStrings
    serviceType: STREAM_TO_REMOTE
    config:
      sharedConfigName: remote
      framework: {diffusionTopicSelector: doubles}
      application: {topicType: STRING, topicMappingFunction: strings}

  - serviceName: doubledAsStrings
    serviceType: STREAM_TO_REMOTE
    config:
      sharedConfigName: remote
      framework:
        diffusionTopicSelector: doubles
        payloadConverters: [{name: doubled}]
      application: {topicType: STRING, topicMappingFunction: doubled}

  - serviceName: fromRemoteOnDemand
    serviceType: STREAM_FROM_REMOTE
    config:
      sharedConfigName: remote
      application:
        onDemandPublication: {triggerTopicBranch: fx/}

  - serviceName: allOnDemand
    serviceType: STREAM_FROM_REMOTE
    config:
      sharedConfigName: remote
      application:
        diffusionTopicSelector: "?bonds//"
        onDemandPublication: {triggerTopicBranch: fx}

  - serviceName: merged
    serviceType: LOCAL_TO_LOCAL
    config:
      framework:
        sink: {diffusionTopicSelector: "?in//"}
        source:
          topicProperties: {persistencePolicy: SESSION}
      application: {topicMappingFunction: "out/<path(1,1)>", updateMode: SIMPLE}

  - serviceName: subscription
    serviceType: SUBSCRIPTION_SERVICE
    config:
      application:
        kafkaTopics: [in]
        diffusionTopicPattern: kafka/${topic}/${key}
        onNull: REMOVE
        configuration: {auto.offset.reset: earliest}

  - serviceName: linesToSeries
    from: {stdin: {valueType: LONG}}
    to:
      diffusion:
        sharedConfigName: remote
        topic: series
        updateMode: SIMPLE_SYNC
        retryIntervalMs: 10
        topicProperties: {timeSeries: true, timeSeriesRetainedRange: limit 500, timeSeriesSubscriptionRange: limit 500}

  - serviceName: keptAsJson
    serviceType: STREAM_FROM_REMOTE
    config:
      sharedConfigName: remote
      framework:
        topicProperties: {timeSeries: false, doNotRetainValue: true}
      application: {diffusionTopicSelector: "?kept//", replicateTopicType: false, removeStaleTopic: false, onNull: SKIP}
