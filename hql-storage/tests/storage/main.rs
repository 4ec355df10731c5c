mod scanner;
mod text_reading;
