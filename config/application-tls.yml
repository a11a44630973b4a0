# Mutual TLS with a mounted certificate. Add it to another profile. See docs/security.md.
collectives:
  tls:
    bundle: ranks
spring:
  ssl:
    bundle:
      pem:
        ranks:
          # A renewed certificate serves new connections, with no restart.
          reload-on-update: true
          keystore:
            certificate: file:${TLS_FOLDER:/etc/collectives/tls}/tls.crt
            private-key: file:${TLS_FOLDER:/etc/collectives/tls}/tls.key
          truststore:
            certificate: file:${TLS_FOLDER:/etc/collectives/tls}/ca.crt
