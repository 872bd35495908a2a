import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Posts standard input twice with Java's default client, which offers HTTP/2. */
public class Caller {
    public static void main(String[] arguments) throws Exception {
        var body = HttpRequest.BodyPublishers.ofByteArray(System.in.readAllBytes());
        var request = HttpRequest.newBuilder(URI.create(arguments[0])).POST(body).build();
        var client = HttpClient.newHttpClient();
        client.send(request, HttpResponse.BodyHandlers.discarding());
        System.out.print(client.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }
}
