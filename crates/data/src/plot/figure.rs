//! Panels side by side, and their way to a file.

use std::fmt;
use std::path::Path;

use rkbs_kernel::file::write_atomically;
use rkbs_kernel::{Result, ensure, error};

use super::canvas::{self, Canvas, INK, Sheet, Text};

const MAX_PANELS: usize = 24;
const GAP: f64 = 12.0;

/// Anything that can be a panel of a [`Figure`]. Only this library implements it.
pub trait Plot {
    /// Draws the plot, with the top left corner of its frame at the origin.
    #[doc(hidden)]
    fn draw(self) -> Result<Canvas>;
}

/// One picture, made of one or more panels.
#[derive(Clone, Default)]
#[must_use]
pub struct Figure {
    title: String,
    columns: Option<usize>,
    panels: Vec<Canvas>,
}

impl Figure {
    /// A figure with no panel yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A title above all panels.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The number of panels in a row. The default is up to three, and two for four panels.
    pub fn columns(self, columns: usize) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Draws a plot as the next panel. This is when its model is evaluated.
    pub fn panel(mut self, plot: impl Plot) -> Result<Self> {
        ensure!(
            self.panels.len() < MAX_PANELS,
            Limit,
            "a figure holds at most {MAX_PANELS} panels"
        );
        self.panels.push(plot.draw()?);
        Ok(self)
    }

    /// Refuses a path that ends in neither `.png` nor `.svg`, so that one can ask before long work.
    #[doc(hidden)]
    pub fn check_path(path: impl AsRef<Path>) -> Result<()> {
        is_svg(path.as_ref()).map(drop)
    }

    /// Writes PNG or SVG, as the extension says. A failure leaves an existing file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.to_bytes(path.as_ref())?;
        write_atomically(path.as_ref(), |out| Ok(out.write_all(&bytes)?))
    }

    /// What [`save`](Self::save) would write.
    #[doc(hidden)]
    pub fn to_bytes(&self, path: &Path) -> Result<Vec<u8>> {
        if is_svg(path)? { self.to_svg().map(String::into_bytes) } else { self.to_png() }
    }

    /// The figure as an SVG document of paths and text.
    pub fn to_svg(&self) -> Result<String> {
        canvas::svg(&self.lay_out()?)
    }

    /// The bytes of a PNG file, about 1,000 pixels across for each panel.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        canvas::png(&self.lay_out()?)
    }

    /// Lines up the frames of the panels in rows and columns.
    fn lay_out(&self) -> Result<Sheet> {
        let count = self.panels.len();
        ensure!(count > 0, Parameter, "the figure has no panel");
        let columns = self.columns.unwrap_or(if count == 4 { 2 } else { 3 }).min(count);
        ensure!(columns > 0, Parameter, "a figure needs at least one column");

        let mut width = 0.0;
        let lefts: Vec<f64> = (0..columns)
            .map(|column| advance(&mut width, self.panels[column..].iter().step_by(columns), 0))
            .collect();
        let (mut height, mut tiles) = (0.0, Vec::new());
        if !self.title.is_empty() {
            let mut banner = Canvas::default();
            banner.text(Text::new(&self.title, 17.0, INK).bold().fit(width - 2.0 * GAP), [0.0; 2]);
            tiles.push(([width / 2.0, advance(&mut height, [&banner].into_iter(), 1)], banner));
            height -= GAP;
        }
        for row in self.panels.chunks(columns) {
            let top = advance(&mut height, row.iter(), 1);
            tiles.extend(row.iter().zip(&lefts).map(|(panel, &left)| ([left, top], panel.clone())));
        }
        Ok(Sheet { size: [width, height], tiles })
    }
}

/// Makes room for panels along one direction, and gives the place of their origin.
fn advance<'a>(end: &mut f64, panels: impl Iterator<Item = &'a Canvas>, direction: usize) -> f64 {
    let (before, after) = panels.fold((0.0, 0.0), |(before, after): (f64, f64), panel| {
        (before.max(-panel.low[direction]), after.max(panel.high[direction]))
    });
    let origin = (*end + GAP + before).ceil();
    *end = (origin + after + GAP).ceil();
    origin
}

fn is_svg(path: &Path) -> Result<bool> {
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(true),
        Some("png") => Ok(false),
        _ => Err(error!(Parameter, "a picture's name must end in .png or .svg, but is {path:?}")),
    }
}

impl fmt::Debug for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Figure({:?}, {} panels)", self.title, self.panels.len())
    }
}
