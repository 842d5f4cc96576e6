package dev.sluice.broker.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The OpenAPI file. Every answer and message that these tests see is held against it. */
final class Contract {
  static final JsonNode FILE =
      JsonMapper.shared().readTree(HttpDoor.class.getResourceAsStream("openapi.json"));

  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final Map<JsonNode, Schema> SCHEMAS = new ConcurrentHashMap<>();
  private static final Set<Integer> UNDER_DEFAULT = Set.of(405, 408, 503, 507);

  private Contract() {}

  static JsonNode parse(String json) {
    return JsonMapper.shared().readTree(json);
  }

  static JsonNode resolve(JsonNode node) {
    return node.has("$ref") ? FILE.at(node.get("$ref").stringValue().substring(1)) : node;
  }

  static void check(String method, String path, int status, String mediaType, String body) {
    String template = path.startsWith("/streams/") ? "/streams/{name}" : path;
    JsonNode answers =
        FILE.get("paths").path(template).path(method.toLowerCase(Locale.ROOT)).path("responses");
    JsonNode answer =
        answers.isMissingNode() || UNDER_DEFAULT.contains(status)
            ? FILE.at("/components/responses/Other")
            : resolve(answers.path(String.valueOf(status)));
    assertThat(answer.isMissingNode()).as("%s %s may not give %d", method, path, status).isFalse();
    if (status != 204) {
      assertThat(answer.path("content").propertyNames()).contains(mediaType);
    }
    if (mediaType.endsWith("ndjson")) {
      body.lines()
          .filter(line -> line.contains("\"@event\""))
          .forEach(line -> check("EventLine", parse(line)));
    } else if (mediaType.endsWith("json")) {
      check(answer.get("content").get(mediaType).get("schema"), parse(body));
    }
  }

  static void check(String schemaName, JsonNode value) {
    check(FILE.at("/components/schemas/" + schemaName), value);
  }

  private static void check(JsonNode schema, JsonNode value) {
    Schema compiled =
        SCHEMAS.computeIfAbsent(
            schema,
            node ->
                REGISTRY.getSchema(
                    ((ObjectNode) node.deepCopy()).set("components", FILE.get("components"))));
    assertThat(compiled.validate(value)).as("faults of %s", value).isEmpty();
  }
}
