#!/usr/bin/env bash
# Grants a principal the least that its role needs, with Kafka's own ACL tool.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: acls.sh ROLE PRINCIPAL [options of kafka-acls.sh]

  admin                   creates the topics
  worker[:CONSUMER,...]   screens, for the default consumer and these
  publisher               sends tool results
  agent[:CONSUMER]        reads one consumer's deliveries; without a name, the default consumer's
  reviewer                reads the quarantine and the receipts, and sends decisions
  recorder                screens in process, and writes the quarantine and the receipts
  auditor                 reads the receipts

Example: acls.sh agent:support User:helpdesk --bootstrap-server kafka:9093 --command-config admin.properties

Names follow TOOLSCREEN_TOPIC_PREFIX, TOOLSCREEN_TOPIC_RESULTS and the like, and TOOLSCREEN_GROUP.
KAFKA_ACLS names the tool, if it is not kafka-acls.sh on PATH.
END
  exit 2
}

name='[A-Za-z0-9][A-Za-z0-9_-]*'
[[ $# -ge 2 && $2 == ?*:?* && $1 =~ ^(admin|publisher|reviewer|recorder|auditor|agent(:$name)?|worker(:$name(,$name)*)?)$ ]] || usage
IFS=':,' read -r -a words <<<"$1"
role=${words[0]} principal=$2
shift 2
options=("$@")

prefix=${TOOLSCREEN_TOPIC_PREFIX:-toolscreen}
group=${TOOLSCREEN_GROUP:-$prefix.worker}
results=${TOOLSCREEN_TOPIC_RESULTS:-$prefix.results}
quarantined=${TOOLSCREEN_TOPIC_QUARANTINED:-$prefix.quarantined}
receipts=${TOOLSCREEN_TOPIC_RECEIPTS:-$prefix.receipts}
decisions=${TOOLSCREEN_TOPIC_DECISIONS:-$prefix.decisions}
admitted=${TOOLSCREEN_TOPIC_ADMITTED:-$prefix.admitted}
redacted=${TOOLSCREEN_TOPIC_REDACTED:-$prefix.redacted}
notices=${TOOLSCREEN_TOPIC_NOTICES:-$prefix.notices}

# Read and Write imply Describe.
allow() {
  "${KAFKA_ACLS:-kafka-acls.sh}" ${options[@]+"${options[@]}"} --add --allow-principal "$principal" --operation "$@"
}

# By their exact names: the default consumer's are a prefix of every other consumer's.
allow_on_agent_topics() {
  local suffix=.$2
  [[ $2 != default ]] || suffix=
  allow "$1" --topic "$admitted$suffix" --topic "$redacted$suffix" --topic "$notices$suffix"
}

case $role in
  admin)
    allow Create --operation Describe --resource-pattern-type prefixed \
      --topic "$results" --topic "$quarantined" --topic "$receipts" --topic "$decisions" \
      --topic "$admitted" --topic "$redacted" --topic "$notices"
    ;;
  worker)
    allow Read --topic "$results" --topic "$decisions" --topic "$quarantined" --group "$group"
    allow Write --topic "$quarantined" --topic "$receipts" --topic "$decisions"
    allow Write --resource-pattern-type prefixed --transactional-id "$group-"
    for consumer in default "${words[@]:1}"; do
      allow_on_agent_topics Write "$consumer"
    done
    ;;
  publisher)
    allow Write --operation DescribeConfigs --topic "$results" # the configuration gives the size limit
    ;;
  agent)
    consumer=${words[1]:-default}
    allow_on_agent_topics Read "$consumer"
    allow Read --resource-pattern-type prefixed --group "$prefix.agents.$consumer."
    ;;
  reviewer)
    allow Read --topic "$quarantined" --topic "$receipts"
    allow Write --topic "$decisions"
    allow Describe --topic "$results" --group "$group" # offsets, for the console's lag
    ;;
  recorder)
    allow Write --operation DescribeConfigs --topic "$quarantined" --topic "$receipts"
    ;;
  auditor)
    allow Read --topic "$receipts"
    ;;
esac
