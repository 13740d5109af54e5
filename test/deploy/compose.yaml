# For `npm run test:localstack`, which starts it and takes it down again.
name: smartrun-test
services:
  localstack:
    image: localstack/localstack:${LOCALSTACK_TAG:-latest}
    ports:
      - 127.0.0.1:4566:4566
    environment:
      LOCALSTACK_AUTH_TOKEN: ${LOCALSTACK_AUTH_TOKEN:?LocalStack needs the token of your account}
      # The functions are declared as arm64, and their bundles run on any processor.
      LAMBDA_IGNORE_ARCHITECTURE: "1"
    volumes:
      # LocalStack starts a container for each function.
      - /var/run/docker.sock:/var/run/docker.sock
