apiVersion: v2
name: toolscreen
description: Workers that screen AI agents' tool results on Kafka
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
