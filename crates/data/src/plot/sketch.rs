//! A plot whose model has been evaluated, and its drawing as a plotters chart.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Ruler, SIDE};
use super::pen::{DISTINCT_MARKERS, FAINT, GREY, INK, MARKER_RADIUS, Mark, Pen};
use super::text::{BOLD, Font, PLAIN, SMALL, count};

pub const MARGIN: i32 = 50;
/// The height of a line of the legend or of the notes, as plotters spaces them.
const LINE: i32 = PLAIN.0 * 5 / 4;
const HEADING: i32 = 210;
const TICK: i32 = 17;
/// What an axis needs besides the width of its ticks' names.
const AXIS_ROOM: i32 = 120;
const BOTTOM_AXIS: i32 = 170;
const KEY_WIDTH: i32 = 90;
const BAR_WIDTH: i32 = 56;
const BAR_STEPS: u8 = 100;
/// From where three dimensions are seen, in radians.
pub const YAW: f64 = 0.6;
pub const PITCH: f64 = 0.17;

pub type Drawn<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;
type Area<B> = DrawingArea<B, Shift>;

/// The marks of a chart in the units of its axes, and the words around it.
#[derive(Clone)]
pub struct Sketch {
    pub(super) heading: [String; 2],
    pub(super) rulers: [Ruler; 2],
    pub(super) chart_height: i32,
    marks: Vec<Mark<(f64, f64)>>,
    pub(super) texts: Vec<([f64; 2], String, RGBColor)>,
    /// An axis on the right, with the colours of its bar if it has one.
    pub(super) side: Option<(Ruler, Vec<RGBColor>)>,
    /// A third axis, towards the reader, with the marks in that space.
    pub(super) depth: Option<(Ruler, Vec<SolidMark>)>,
    legend: Vec<(Pen, String)>,
    pub(super) notes: Vec<String>,
}

pub type SolidMark = Mark<(f64, f64, f64)>;

impl Sketch {
    pub(super) fn new(title: &str, subtitle: &str, rulers: [Ruler; 2]) -> Self {
        let (marks, texts, legend, notes) = Default::default();
        let (heading, side, depth) = ([title, subtitle].map(String::from), None, None);
        Self { heading, rulers, chart_height: SIDE, marks, texts, side, depth, legend, notes }
    }

    pub(super) fn add(&mut self, pen: Pen, points: impl IntoIterator<Item = [f64; 2]>) {
        self.marks.push(Mark(pen, points.into_iter().map(Into::into).collect()));
    }

    /// Adds an entry to the legend, unless its name is empty.
    pub(super) fn key(&mut self, pen: Pen, name: &str) {
        self.legend.extend((!name.is_empty()).then(|| (pen, PLAIN.fit(name, SIDE - KEY_WIDTH))));
    }

    /// Adds classes to the legend, as far as their markers differ.
    pub(super) fn key_classes(&mut self, names: &[String]) {
        for (class, name) in names.iter().enumerate().take(DISTINCT_MARKERS) {
            let name = if name.is_empty() { "(no name)" } else { name };
            self.key(Pen::marker(class, MARKER_RADIUS), name);
        }
        if names.len() > DISTINCT_MARKERS {
            self.notes.push(format!("{DISTINCT_MARKERS} of {} classes are listed.", names.len()));
        }
    }

    pub(super) fn colour_bar(&mut self, ruler: Ruler, colour: impl Fn(f64) -> RGBColor) {
        let shares = (0..BAR_STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(BAR_STEPS));
        self.side = Some((ruler, shares.map(colour).collect()));
    }

    pub(super) fn note_thinning(&mut self, drawn: usize, total: usize) {
        let note = || format!("{} of {} points are drawn.", count(drawn), count(total));
        self.notes.extend((drawn < total).then(note));
    }

    pub(super) fn note_left_out(&mut self, values: usize) {
        let note = || format!("Values with no place on the axes, left out: {}.", count(values));
        self.notes.extend((values > 0).then(note));
    }

    /// The room on the left and on the right of the chart.
    fn flanks(&self) -> [i32; 2] {
        let side = |ruler: &Ruler| BAR_WIDTH + ruler.widest_tick() + AXIS_ROOM;
        let right = self.side.as_ref().map_or(0, |it| side(&it.0));
        let overhang = self.rulers[0].widest_tick() / 2;
        [AXIS_ROOM + self.rulers[1].widest_tick().max(2 * PLAIN.0), right.max(overhang - MARGIN)]
    }

    /// The width of the legend's columns, and the entries in each.
    fn legend_shape(&self) -> (i32, usize) {
        let widest = self.legend.iter().map(|entry| PLAIN.width(&entry.1)).max().unwrap_or(0);
        let width = KEY_WIDTH + widest + MARGIN;
        (width, self.legend.len().div_ceil(((SIDE + AXIS_ROOM) / width).max(1) as usize))
    }

    pub(super) fn size(&self) -> [i32; 2] {
        let ([left, right], lines) = (self.flanks(), self.legend_shape().1 + self.notes.len());
        let height = HEADING + self.chart_height + BOTTOM_AXIS + LINE * lines as i32;
        [left + SIDE + right + 2 * MARGIN, height + 2 * MARGIN]
    }

    /// Draws from the area's top left. `rise` is how far the backend sets text above its place.
    pub(super) fn draw<B: DrawingBackend>(&self, area: &Area<B>, rise: i32) -> Drawn<B> {
        let [left, right] = self.flanks().map(|flank| flank + MARGIN);
        let line = |text: &str, font: Font, colour: &RGBColor, y: i32| {
            let style = centred(font, colour);
            area.draw_text(&font.fit(text, SIDE + 2 * MARGIN), &style, (left + SIDE / 2, y + rise))
        };
        line(&self.heading[0], BOLD, &INK, HEADING - 130)?;
        line(&self.heading[1], PLAIN, &GREY, HEADING - 55)?;

        let part = |x: i32, y: i32, size: (i32, i32)| area.clone().shrink((x, y), size);
        let height = self.chart_height + BOTTOM_AXIS;
        match &self.depth {
            None => self.draw_flat(&part(0, HEADING, (left + SIDE, height)), rise)?,
            Some((ruler, marks)) => {
                self.draw_solid(&part(0, HEADING, (left + SIDE + right, height)), ruler, marks)?;
            }
        }
        if let Some((ruler, colours)) = &self.side {
            let side = part(left + SIDE, HEADING, (right - MARGIN, self.chart_height));
            draw_side(&side, ruler, colours, rise)?;
        }

        let ((width, rows), top) = (self.legend_shape(), HEADING + height + MARGIN / 2);
        for (entries, column) in self.legend.chunks(rows.max(1)).zip(0..) {
            let size = (width, LINE * rows as i32 + MARGIN);
            draw_legend(&part(left - AXIS_ROOM / 2 + column * width, top, size), entries, rise)?;
        }
        let mut notes = self.notes.iter().zip(rows as i32..);
        notes.try_for_each(|(note, row)| line(note, SMALL, &GREY, top + MARGIN + row * LINE))
    }

    fn draw_flat<B: DrawingBackend>(&self, area: &Area<B>, rise: i32) -> Drawn<B> {
        let [across, up] = &self.rulers;
        let mut chart = ChartBuilder::on(area)
            .margin_left(MARGIN)
            .y_label_area_size(self.flanks()[0])
            .x_label_area_size(BOTTOM_AXIS)
            .build_cartesian_2d(across, up)?;
        chart
            .configure_mesh()
            .x_desc(&across.label)
            .y_desc(&up.label)
            .x_label_formatter(&|&at| across.tick_name(at))
            .y_label_formatter(&|&at| up.tick_name(at))
            .y_label_offset(rise)
            .label_style(PLAIN.style())
            .set_all_tick_mark_size(TICK)
            .axis_style(INK.stroke_width(3))
            .bold_line_style(FAINT.stroke_width(2))
            .draw()?;
        self.marks.iter().try_for_each(|mark| chart.plotting_area().draw(mark))?;
        self.texts.iter().try_for_each(|([x, y], text, colour)| {
            chart.plotting_area().draw(&Text::new(&text[..], (*x, *y), centred(SMALL, colour)))
        })
    }

    fn draw_solid<B: DrawingBackend>(
        &self,
        area: &Area<B>,
        depth: &Ruler,
        marks: &[SolidMark],
    ) -> Drawn<B> {
        let [across, up] = &self.rulers;
        let mut chart = ChartBuilder::on(area).build_cartesian_3d(across, up, depth)?;
        chart.with_projection(|mut eye| {
            (eye.yaw, eye.pitch, eye.scale) = (YAW, PITCH, 0.85);
            eye.into_matrix()
        });
        chart
            .configure_axes()
            .x_formatter(&|&at| across.tick_name(at))
            .y_formatter(&|&at| up.tick_name(at))
            .z_formatter(&|&at| depth.tick_name(at))
            .label_style(PLAIN.style())
            .tick_size(TICK)
            .axis_panel_style(FAINT.mix(0.3))
            .bold_grid_style(FAINT.stroke_width(3))
            .draw()?;
        marks.iter().try_for_each(|mark| chart.plotting_area().draw(mark))?;
        // Plotters names no axis in three dimensions, so each name goes beside its ticks.
        let names =
            [(across, [0.5, -0.14, 1.0]), (up, [0.0, 1.1, 1.0]), (depth, [1.1, -0.13, 0.5])];
        names.into_iter().try_for_each(|(ruler, [x, y, z])| {
            let at = (across.value(x), up.value(y), depth.value(z));
            let name = PLAIN.fit(&ruler.label, SIDE / 4);
            chart.plotting_area().draw(&Text::new(name, at, centred(PLAIN, &INK)))
        })
    }
}

pub fn centred(font: Font, colour: &RGBColor) -> TextStyle<'_> {
    font.style().color(colour).pos(Pos::new(HPos::Center, VPos::Center))
}

fn draw_side<B: DrawingBackend>(
    area: &Area<B>,
    ruler: &Ruler,
    colours: &[RGBColor],
    rise: i32,
) -> Drawn<B> {
    let bar = if colours.is_empty() { 2 } else { BAR_WIDTH + MARGIN / 2 };
    let mut chart = ChartBuilder::on(area)
        .margin_left(bar / 3)
        .right_y_label_area_size(area.dim_in_pixel().0 as i32 - bar)
        .build_cartesian_2d(0.0..1.0, ruler)?;
    // Each step also lies under all later ones, so that no seam shows.
    chart.draw_series(colours.iter().zip(0..).map(|(colour, step)| {
        let bottom = ruler.value(f64::from(step) / f64::from(BAR_STEPS));
        Rectangle::new([(0.0, ruler.ends[1]), (1.0, bottom)], colour.filled())
    }))?;
    chart
        .configure_mesh()
        .disable_mesh()
        .y_desc(&ruler.label)
        .y_label_formatter(&|&at| ruler.tick_name(at))
        .y_label_offset(rise)
        .label_style(PLAIN.style())
        .set_all_tick_mark_size(TICK)
        .draw()
}

/// Plotters keeps a legend inside its chart, where it would hide data, so it gets an empty one.
fn draw_legend<B: DrawingBackend>(area: &Area<B>, keys: &[(Pen, String)], rise: i32) -> Drawn<B> {
    let mut chart = ChartBuilder::on(area).build_cartesian_2d(0..1, 0..1)?;
    for &(pen, ref name) in keys {
        let series = chart.draw_series(None::<Pixel<(i32, i32)>>)?;
        series.label(name).legend(move |(x, y)| pen.key((x, y - rise)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::Coordinate(0, 2 * rise))
        .margin(0)
        .legend_area_size(KEY_WIDTH)
        .label_font(PLAIN.style())
        .draw()
}
