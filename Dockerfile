FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /src
COPY . .
RUN mvn --quiet --batch-mode -Dquick -Dmaven.test.skip package

FROM eclipse-temurin:17-jre
RUN install -d -o 10001 -g 10001 /var/lib/fleetgate
COPY --from=build /src/gateway/target/fleetgate.jar /opt/fleetgate.jar
USER 10001:10001
EXPOSE 8443 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=60", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/fleetgate.jar"]
CMD ["serve", "--config", "/config/fleetgate.yaml"]
