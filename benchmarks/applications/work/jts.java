// maven: org.locationtech.jts:jts-core:1.20.0
import org.locationtech.jts.geom.*;
import org.locationtech.jts.triangulate.VoronoiDiagramBuilder;

/** Buffers, merges and divides shapes. */
class Work {
    static Object round() {
        var random = new java.util.Random(1);
        var sites = new Coordinate[1500];
        java.util.Arrays.setAll(sites, i -> new Coordinate(random.nextInt(10_000), random.nextInt(10_000)));
        var factory = new GeometryFactory();
        Geometry covered = factory.createMultiPointFromCoords(sites).buffer(130, 4);
        var voronoi = new VoronoiDiagramBuilder();
        voronoi.setSites(java.util.List.of(sites));
        return "%.0f %d %.0f".formatted(covered.getArea(), voronoi.getDiagram(factory).getNumPoints(), covered.convexHull().difference(covered).getArea());
    }
}
