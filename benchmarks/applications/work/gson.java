// maven: com.google.code.gson:gson:2.15.0
import com.google.gson.*;
import java.util.*;

/** Writes objects as JSON, and reads them back as objects and as a tree. */
class Work {
    static class Post { long id; String title; double score; List<String> tags; Map<String, Integer> votes = new TreeMap<>(); }

    static final Gson GSON = new Gson();

    static Object round() {
        var random = new Random(1);
        var posts = new Post[10_000];
        for (int i = 0; i < posts.length; i++) {
            var post = posts[i] = new Post();
            post.id = random.nextLong();
            post.title = Rounds.prose(random, 6);
            post.score = random.nextInt(1000) / 8.0;
            post.tags = List.of(post.title.split(" "));
            for (String tag : post.tags) post.votes.merge(tag, 1, Integer::sum);
        }
        return JsonParser.parseString(GSON.toJson(GSON.fromJson(GSON.toJson(posts), Post[].class))).toString().hashCode();
    }
}
