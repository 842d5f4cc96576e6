# Make the archive first: mvn package -DskipTests
# The base needs only Java 17 or later, and sh, mkdir, chown and readlink.
ARG BASE_IMAGE=eclipse-temurin:25-jre

FROM ${BASE_IMAGE} AS unpacked
ADD cli/target/sluice-*.tar.gz /unpacked/
RUN set -- /unpacked/* && [ $# = 1 ] || { echo 'cli/target has several archives: mvn clean package'; exit 1; }

FROM ${BASE_IMAGE}
COPY --from=unpacked /unpacked/sluice-* /opt/sluice/
ENV PATH=/opt/sluice/bin:$PATH \
    SLUICE_HEARTBEAT=/dev/shm/sluice.heartbeat

# The first run of sluice makes its class-data archive, which every container then shares.
RUN echo 'sluice:x:10001:10001::/var/lib/sluice:/bin/sh' >>/etc/passwd \
 && echo 'sluice:x:10001:' >>/etc/group \
 && mkdir -p /var/lib/sluice \
 && chown 10001:10001 /var/lib/sluice \
 && sluice --version

USER 10001:10001
WORKDIR /var/lib/sluice
VOLUME /var/lib/sluice
EXPOSE 7400 7480 8883

# While the broker answers, its heartbeat is dated later than now, which is when this check began.
HEALTHCHECK --interval=5s --start-period=1m CMD [ "/bin/sh", "-c", "[ \"$SLUICE_HEARTBEAT\" -nt /proc/self ]" ]

CMD ["sluice", "broker"]
